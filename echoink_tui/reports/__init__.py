"""Weekly reviews, and the evidence and layout of the daily journal."""
