"""The Python interface. Requests and responses have the same fields as over HTTP.

Each function takes `store`, a directory of model versions, and `version`, to repeat a calculation.
"""
