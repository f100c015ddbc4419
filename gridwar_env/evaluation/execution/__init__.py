"""Playing the games of an evaluation: in this process, in workers, or on Ray."""
