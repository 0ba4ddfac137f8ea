# The reader's problem.
attune init command
