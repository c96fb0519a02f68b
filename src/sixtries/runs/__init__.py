"""Playing games under a referee, and keeping their records in a run folder."""
