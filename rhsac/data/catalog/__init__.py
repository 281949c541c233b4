"""The named studies: their recipes, and how a recipe becomes a Study."""
