"""The rules by which `grading.order` turns a step's labels into points."""
