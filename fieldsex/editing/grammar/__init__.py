"""The grammar of the entry line.

`tokens` turns a line into standard words, with the table in `synonyms.toml`. `corrections` reads a line that mends an
earlier one. `splitting` divides any other into statements, and offers each to the readers: `weights`, `person`,
`teeth`, `inventory`, `burial_details`, `pathology`, `scores`, `fragments` and `codes`. A reader returns a `Statement`
only if it can account for every word. What no reader understands goes to `notes`.

Reading changes nothing. A statement's `apply` makes the edit, in one of the `_edits` modules, or raises `ChoiceNeeded`.

To teach it a word, add that to `synonyms.toml` or `vocabulary.toml`, and a line
to `tests/editing/everyday_phrases.txt`.
"""
