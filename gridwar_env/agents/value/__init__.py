"""Value networks: a small network scores each cell, and the agent picks the best afterstate."""
