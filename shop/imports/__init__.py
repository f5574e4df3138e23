"""Files that bring a shop's records from another one. Products have an importer of their own.

An `Importer` says how one kind of file is read and saved. With `register`, in an app's `handlers`
module, the admin offers it. A subclass of `ImportCommand` is its command.
"""
