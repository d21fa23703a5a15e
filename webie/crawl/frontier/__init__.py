"""A site's frontier in memory: which due page is requested next, and what state each answer leaves it in."""
