"""Threads and comments, read with no template."""

from webie.auto.thread.comments import may_show_comments
from webie.auto.thread.posts import Found
from webie.auto.thread.reader import Thread, fill_bylines, find_comments, find_thread, read_comments, read_thread

__all__ = [
    "Found",
    "Thread",
    "fill_bylines",
    "find_comments",
    "find_thread",
    "may_show_comments",
    "read_comments",
    "read_thread",
]
