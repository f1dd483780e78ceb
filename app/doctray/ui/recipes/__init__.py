"""Forms for making and keeping recipes."""

from doctray.ui.recipes.dialog import RecipesDialog
from doctray.ui.recipes.editor import RecipeEditor

__all__ = ["RecipeEditor", "RecipesDialog"]
