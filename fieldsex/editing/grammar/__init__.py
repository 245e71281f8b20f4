"""The grammar of the entry line.

`tokens` turns a line into standard words, with the tables in `vocabulary.toml`. `splitting` divides those into
statements, and offers each to the readers: `weights`, `person`, `teeth`, `inventory`, `burial_details`, `pathology`
and `fragments`. A reader takes out the words that it knows, and returns a `Statement` only if none is left over. What
no reader understands goes to `notes`.
"""
