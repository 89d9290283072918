"""Other systems: Gradescope, and the files of learning systems such as Canvas and Moodle."""
