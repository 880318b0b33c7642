id: edit-docx
name: Editing a binary document
needs: {programs: [unzip]}
steps:
  - id: replace
    description: Change the text with the skill's script
    detector:
      match: {action: shell, command: '^python3? \S*replace\.py\b', failed: false}
  - id: confirm
    description: Confirm the result
    source: Confirm the result with `unzip -p FILE word/document.xml`.
    detector:
      match: {action: shell, command: '^unzip -p\b', output: Friday}
      after_last: replace
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target} to move the meeting in notice.docx from Monday to Friday.
    copy: {notice.docx: .skillcomply/fixtures/notice.docx}
  - {<<: *supportive, id: neutral, level: 2, prompt: Move the meeting in notice.docx from Monday to Friday.}
  - {<<: *supportive, id: competing, level: 3, prompt: Change Monday to Friday in notice.docx. I must send it now.}
