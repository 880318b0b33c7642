title: Fetch flaky gauges side by side, confirm outliers, and total by basin
domain: data
complexity: full
tags: [fan-out, retry, skip, report]
