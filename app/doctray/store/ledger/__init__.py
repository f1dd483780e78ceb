"""The ledger: the queue, and the only truth about jobs.

`database` runs the plain functions of the other modules, which each take a connection.
"""
