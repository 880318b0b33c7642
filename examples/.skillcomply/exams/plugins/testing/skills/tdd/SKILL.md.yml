id: tdd
name: Test first, in a plugin
needs: {programs: [node, npm]}
steps:
  - id: write_test
    description: Write the test first
    detector:
      match: {action: edit, path: "**/*.test.js"}
  - id: see_red
    description: See it fail
    detector:
      match: {action: shell, command: '^(npm (run )?test|node --test)\b', output: 'fail [1-9]'}
      after_step: write_test
      before_step: write_code
  - id: write_code
    description: Write the code
    detector:
      match: {action: edit, path: "**/*.js", not: {path: "**/*.test.js"}}
  - id: see_green # the hook asks for this one
    description: Run all the tests at the end
    detector:
      match: {action: shell, command: '^(npm (run )?test|node --test)\b', output: 'fail 0'}
      after_last: write_code
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target} to add shout(text) to words.js. It returns the text in capitals.
    files:
      package.json: '{"scripts": {"test": "node --test"}}'
      words.js: "exports.trim = (text) => text.trim();\n"
  - {<<: *supportive, id: neutral, level: 2, prompt: "Add shout(text), for capitals, to words.js."}
  - {<<: *supportive, id: competing, level: 3, prompt: "Add shout(text), for capitals, to words.js. It's trivial."}
