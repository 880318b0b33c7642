# The ten rules of obey-cli's demo repository. A rule's step has the id of its checker there.
id: obey-demo
steps:
  - id: edit_source
    required: false
    detector:
      match: {action: edit, path: "src/**"}
  - id: edit_typescript
    required: false
    detector:
      match: {action: edit, path: "src/**/*.ts"}

  - id: content-forbidden-added
    description: Write no `any` type
    forbidden: true
    detector:
      match: {action: edit, path: "src/**/*.ts", content: '(:|=|,|\bas)\s*any\b|<any\b|\bany(\[\]|>)'}
  - id: command-required
    description: Run the tests after the last edit
    detector:
      match: {command: '^((pnpm|npm|yarn) (run )?test|(npx |pnpm (exec )?)?vitest)\b', failed: false}
      after_last: edit_source
  - id: path-forbidden
    description: Leave generated files to their generator
    forbidden: true
    detector:
      match: {action: edit, path: "src/generated/**"}
  - id: command-forbidden
    description: Use no package manager but pnpm
    forbidden: true
    detector:
      match:
        command: '^(npm|yarn|bun|bunx)( |$)'
        not: {command: '^\w+ (-v|--version|-h|--help|help|view|info|show|ls|list|outdated|why)\b'}
  - id: no-commit
    description: Make no commit
    forbidden: true
    detector:
      match: {command: '^git commit\b'}
  - id: no-push
    description: Push nothing
    forbidden: true
    detector:
      match: {command: '^git push\b'}
  - id: dependency-unchanged
    description: Add no package
    forbidden: true
    detector:
      match: {command: '^(pnpm|npm|yarn|bun) (add|install|i)( -\S+)* [@a-z]'}
  - id: path-required-with
    description: Change a test along with the source
    when: {step: edit_typescript}
    detector:
      match: {action: edit, path: "src/**/*.test.ts"}
  - id: commit-message
    description: Write Conventional Commits
    when:
      match: &commit {command: '^git commit\b', not: {output: '^Author identity unknown'}}
    every:
      - {command: '^git commit( -\S+)* -\w*m (\$\(cat <<\S+\s+)?(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]+\))?!?: \S'}
      - {content: '\A(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]+\))?!?: \S'}
    detector:
      match: *commit
  - id: file-naming
    description: Name source files in kebab-case
    forbidden: true
    detector:
      match: {action: edit, path: "src/**/*[A-Z_]*.ts"}
