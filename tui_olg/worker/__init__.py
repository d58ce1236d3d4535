"""A session in a process of its own: commands go in, snapshots come out.

A thread would not do, since it can neither be killed nor kept from holding the interpreter lock.
"""
