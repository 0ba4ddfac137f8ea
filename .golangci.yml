version: "2"
linters:
  enable: [depguard, errorlint, nolintlint, unconvert]
  disable: [govet] # CI runs go vet itself.
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way: only cmd knows all the folders.
    depguard:
      rules:
        core:
          files: ["**/core/**", "!$test"]
          deny:
            - pkg: github.com/attune/attune/strategies
            - pkg: github.com/attune/attune/evaluators
            - pkg: github.com/attune/attune/plugins
            - pkg: github.com/attune/attune/internal
        strategies:
          files: ["**/strategies/**", "!$test"]
          deny:
            - pkg: github.com/attune/attune/evaluators
            - pkg: github.com/attune/attune/plugins
        evaluators:
          files: ["**/evaluators/**", "!$test"]
          deny:
            - pkg: github.com/attune/attune/strategies
            - pkg: github.com/attune/attune/plugins
        plugins:
          files: ["**/plugins/**", "!$test"]
          deny:
            - pkg: github.com/attune/attune/strategies
            - pkg: github.com/attune/attune/evaluators
