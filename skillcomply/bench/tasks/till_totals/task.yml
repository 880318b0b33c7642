title: Total four tills side by side
domain: data
complexity: smoke
tags: [fan-out, report]
