"""Other processes, on this machine or on Ray, and the time that work takes. It knows no game."""
