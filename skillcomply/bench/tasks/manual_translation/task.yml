title: Translate a manual in parts, with a fixed glossary
domain: writing
complexity: full
tags: [fan-out, verify, chunks]
