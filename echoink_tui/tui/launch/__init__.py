"""From the first instant of the process to the first frame, on a POSIX terminal."""
