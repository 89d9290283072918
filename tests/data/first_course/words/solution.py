def word_counts(text):
    counts = {}
    for word in text.lower().split():
        word = word.strip(".,!?")
        if word:
            counts[word] = counts.get(word, 0) + 1
    return counts


def most_common(text, k):
    counts = word_counts(text)
    return sorted(counts, key=lambda word: (-counts[word], word))[:k]
