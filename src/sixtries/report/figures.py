"""Numbers as they stand in tables. They are written in `review`, whose notebook tables use them."""

from sixtries.review.figures import counted, dollars, number, number_range, percent, percent_range

__all__ = ["counted", "dollars", "number", "number_range", "percent", "percent_range"]
