"""LTI 1.3. A *platform* is a learning system, such as Canvas or Moodle, and we are its tool."""
