exclude: [examples] # a project of their own, which the tests run
