"""Write the last column of entities.conll again: a pretrained tagger's answer for each token."""

from pathlib import Path

from transformers import AutoModelForTokenClassification, AutoTokenizer

PATH, MODEL = Path(__file__).with_name("entities.conll"), "dslim/bert-base-NER"


def main():
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForTokenClassification.from_pretrained(MODEL),
    )
    sentences = []
    for sentence in PATH.read_text("utf-8").strip().split("\n\n"):
        words, tags = zip(*(line.split()[:2] for line in sentence.splitlines()), strict=True)
        pieces = tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
        tops = model(**pieces).logits[0].argmax(-1).tolist()
        answers = [model.config.id2label[tops[pieces.word_ids().index(word)]] for word in range(len(words))]
        sentences.append("\n".join(map(" ".join, zip(words, tags, answers, strict=True))))
    PATH.write_text("\n\n".join(sentences) + "\n", "utf-8")


if __name__ == "__main__":
    main()
