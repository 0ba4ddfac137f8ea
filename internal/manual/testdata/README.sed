# Without a limit, it would take ten minutes.
s/^attune shrink build\/fw.elf/& --budget 2/
