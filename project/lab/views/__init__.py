"""Text tables, diagrams and pages. Nothing here decides anything."""
