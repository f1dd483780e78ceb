"""Reading and checking saved results."""
