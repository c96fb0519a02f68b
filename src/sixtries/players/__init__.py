"""Who plays: baselines, a person, and one short Dialogue for each level of autonomy."""
