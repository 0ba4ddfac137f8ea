version: "2"
linters:
  enable: [depguard, errorlint, forbidigo, lll, nolintlint, unconvert]
  disable: [govet] # CI runs go vet itself.
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests, and the programs that help to test and measure, start processes as they please.
      - linters: [forbidigo]
        path: _test\.go$|^internal/(proc|armtest|audit|bench|manual|need)/
      - linters: [lll]
        path: _test\.go$
      - linters: [lll]
        path-except: ^(cmd|core|plugins|internal/(app|cluster|host|proc|protocol|report))/
  settings:
    forbidigo:
      forbid:
        - pattern: ^exec\.Command(Context)?$
          msg: Run child processes with internal/proc.
    # Imports point one way, as the table in docs/architecture.md shows.
    depguard:
      rules:
        usage and settings:
          files:
            - "${config-path}/core/usage/**"
            - "${config-path}/core/settings/**"
            - "${config-path}/core/inputs/**"
            - "${config-path}/core/stats/**"
            - "${config-path}/core/pareto/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core/usage
          deny:
            - pkg: github.com/attune/attune
        space:
          files:
            - "${config-path}/core/space/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core/space
            - github.com/attune/attune/core/usage
          deny:
            - pkg: github.com/attune/attune
        eval:
          files:
            - "${config-path}/core/eval/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core/inputs
            - github.com/attune/attune/core/settings
            - github.com/attune/attune/core/space
            - github.com/attune/attune/core/usage
          deny:
            - pkg: github.com/attune/attune
        below search:
          files:
            - "${config-path}/core/cache/**"
            - "${config-path}/core/timing/**"
            - "${config-path}/core/problem/**"
            - "${config-path}/core/machine/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/core$
            - pkg: github.com/attune/attune/core/search
            - pkg: github.com/attune/attune/core/store
        search:
          files:
            - "${config-path}/core/search/**"
            - "${config-path}/core/*.go"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/core/machine
            - pkg: github.com/attune/attune/core/problem
            - pkg: github.com/attune/attune/core/store
        core:
          files:
            - "${config-path}/core/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core
            - github.com/attune/attune/internal/proc
            - github.com/attune/attune/internal/paths
            - github.com/attune/attune/internal/textfile
          deny:
            - pkg: github.com/attune/attune
        proc:
          files:
            - "${config-path}/internal/proc/**"
            - "${config-path}/internal/trace/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core/inputs
            - github.com/attune/attune/internal/trace
          deny:
            - pkg: github.com/attune/attune
        strategies:
          files:
            - "${config-path}/strategies/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/attune/attune/core$
            - github.com/attune/attune/core/pareto
            - github.com/attune/attune/core/usage
            - github.com/attune/attune/internal/registry
            - github.com/attune/attune/strategies
          deny:
            - pkg: github.com/attune/attune
        evaluators:
          files:
            - "${config-path}/evaluators/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/core/search
            - pkg: github.com/attune/attune/core/store
            - pkg: github.com/attune/attune/internal/app
            - pkg: github.com/attune/attune/internal/builtin
            - pkg: github.com/attune/attune/internal/cluster
            - pkg: github.com/attune/attune/internal/host
            - pkg: github.com/attune/attune/internal/protocol
            - pkg: github.com/attune/attune/internal/report
            - pkg: github.com/attune/attune/plugins
            - pkg: github.com/attune/attune/strategies
        plugins:
          files:
            - "${config-path}/plugins/**"
            - "${config-path}/internal/protocol/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/core/problem
            - pkg: github.com/attune/attune/core/store
            - pkg: github.com/attune/attune/internal/host
            - pkg: github.com/attune/attune/internal/cluster
            - pkg: github.com/attune/attune/internal/proc
        hosts:
          files:
            - "${config-path}/plugins/**"
            - "${config-path}/internal/protocol/**"
            - "${config-path}/internal/host/**"
            - "${config-path}/internal/cluster/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/evaluators
            - pkg: github.com/attune/attune/internal/app
            - pkg: github.com/attune/attune/internal/builtin
            - pkg: github.com/attune/attune/internal/report
            - pkg: github.com/attune/attune/strategies
        host:
          files:
            - "${config-path}/internal/host/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/internal/cluster
        report:
          files:
            - "${config-path}/internal/report/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/internal/app
            - pkg: github.com/attune/attune/internal/builtin
            - pkg: github.com/attune/attune/internal/cluster
            - pkg: github.com/attune/attune/internal/host
        # Only the table names an evaluator.
        commands:
          files:
            - "${config-path}/cmd/attune/*.go"
            - "${config-path}/internal/app/**"
            - "${config-path}/internal/report/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/attune/attune/evaluators/
