"""The proofs. One engine answers one question: find a call in this region, or evidence of none.

    encode      a rule → a Model of integer variables, linear facts and choices
    search      opens choices and excludes earlier rows, over
    integers    branch and bound, over `simplex`, `lattice` and `solvers`
    space       the engine as the rest of rulec sees it; the evaluator replays every call found
    cover       the one tree that shows a definition set to have no gap and no overlap
    machines    claims about runs, over `transitions`, for each class of `held` values. `refinement`
                cuts a class until `strategies`, suggested by `projection`, serve all of it

The evidence format is specified in docs/certificate.md.
"""
