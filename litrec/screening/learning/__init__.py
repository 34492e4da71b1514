"""The learner and the stopping rule. They know nothing of Django."""
