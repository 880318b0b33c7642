title: Break import cycles one commit at a time, and revert what fails
domain: code
complexity: full
tags: [git, revert, loop]
