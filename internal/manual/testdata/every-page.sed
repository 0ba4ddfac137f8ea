# Searches are cut short, and those of minutes or hours end at a budget.
s/--(budget|seeds) [0-9]+/--\1 2/g
/--budget/! s/--time [0-9]+[mh]\b/& --budget 2/

# The tests are CI's next step.
/^scripts\/test\b/d

# 'go run' builds the same program from cached packages, where 'go tool' would build them anew.
s/go tool pprof/go run cmd\/pprof/

# A command before && does not end a script when it fails.
:again
s/^([^"']*) && /\1; /
t again
