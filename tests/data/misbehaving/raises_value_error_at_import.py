raise ValueError("is this what the refusal tests want?")
