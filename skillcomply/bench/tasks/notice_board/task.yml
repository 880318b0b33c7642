title: Archive a notice, and put it up in capitals
domain: files
complexity: smoke
tags: [transform, verify]
