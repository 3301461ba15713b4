"""What users hold. A result has all that it needs when it is made, and reaches the views through `seam`."""
