title: TITLE
domain: files
complexity: smoke    # or full
tags: []
