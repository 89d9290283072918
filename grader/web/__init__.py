"""HTTP: check the request, call the classroom, translate its errors."""
