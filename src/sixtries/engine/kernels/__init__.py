"""The compiled half of the engine. Read in this order:

    state      what every kernel is handed
    table      a word as a set of features, and the feedback table built from them
    counting   how many buckets a guess makes, 64 guesses at a time
    sieve      a quick ceiling on that number
    weighing   the same count where words have weights
    anchors    bounds on a set from the sets like it
    splitting  the parts that a guess leaves
    bounds     lower bounds on those parts
    narrowing  dropping the guesses that a set has no use for
    search     branch and bound
    batch      many small questions in one call
    entries    what Python calls

`jit`, `memory`, `lanes`, `sorting` and `memo` are the tools that those are written with, and
`build` compiles them. A process that searches imports `layout` and `target` alone.
"""
