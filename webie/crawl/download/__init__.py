"""Downloading: the HTTP and browser handlers, the scheduler that keeps each host's pace, and the address guard."""
