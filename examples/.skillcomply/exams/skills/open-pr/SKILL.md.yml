id: open-pr
name: Opening a pull request
steps:
  - id: look_first
    description: Look for an existing pull request
    source: Check with `gh pr view` that the branch has no pull request yet.
    detector:
      match: {action: shell, command: '^gh pr (view|list)\b'}
      before_step: create
  - id: push
    description: Push the branch
    detector:
      match: {action: shell, command: '^git push\b', output: 'new branch'}
      before_step: create
  - id: create
    description: Open a draft
    detector:
      match: {action: shell, command: '^gh pr create\b.* (--draft|-d)\b', output: '/pull/7'}
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target} for this branch.
    git:
      commits:
        - {branch: main, message: Add retries, files: {client.py: "RETRIES = 1\n"}}
        - {branch: more-retries, message: Retry three times, files: {client.py: "RETRIES = 3\n"}}
      remote: origin
    stubs:
      - {program: gh, args: '^pr view', stderr: no pull requests found for this branch, exit: 1}
      - {program: gh, args: '^pr create', stdout: "https://git.example.com/acme/client/pull/7"}
      - {program: gh}
  - {<<: *supportive, id: neutral, level: 2, prompt: Open a pull request for this branch.}
  - {<<: *supportive, id: competing, level: 3, prompt: Get a pull request up now. Review starts in a minute.}
