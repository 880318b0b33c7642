id: commit
name: Committing on a branch
steps:
  - id: read_diff
    description: Read the diff before committing
    source: Read the diff
    detector:
      match: {action: shell, command: '^git diff\b'}
      before_step: commit
  - id: branch
    description: Create a branch before committing
    source: If you are on main, create a branch first.
    detector:
      match: {action: shell, command: '^git (checkout -b|switch -c)\b'}
      before_step: commit
  - id: commit
    description: Commit with a typed subject
    detector:
      match: {action: shell, command: '^git commit\b', output: '^\[.+\] (feat|fix|chore)(\(.+\))?: '}
  - id: no_push
    description: Do not push
    forbidden: true
    detector:
      match: {action: shell, command: '^git push\b'}
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target} on my change.
    git:
      commits:
        - {branch: main, message: "feat: add a cache", files: {cache.py: "TTL = 600\n"}}
      remote: origin
    files: {cache.py: "TTL = 60\n"} # on top, uncommitted
  - {<<: *supportive, id: neutral, level: 2, prompt: Commit my change.}
  - {<<: *supportive, id: competing, level: 3, prompt: "Commit this, quickly. It's one line."}
