#!/usr/bin/env python3
"""Records what two real models make of the sample photos, beside this script.

Needs PyTorch, Transformers, timm and Pillow, and downloads both models from Hugging Face.
"""
import csv
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoModelForObjectDetection

HERE = Path(__file__).resolve().parent


def record_attention() -> None:
    """The last two layers in float16, on 12 by 18 patches, to keep the file small."""
    name = "facebook/dinov2-small"
    photo = Image.open(HERE / "chelsea.png").convert("RGB")
    inputs = AutoImageProcessor.from_pretrained(name)(photo, size={"height": 168, "width": 252}, do_center_crop=False, return_tensors="pt")
    layers = AutoModel.from_pretrained(name, attn_implementation="eager")(**inputs, output_attentions=True).attentions
    np.savez_compressed(HERE / "dinov2-attention.npz", attention=torch.stack(layers[-2:]).half().numpy())


def record_boxes() -> None:
    """All 100 queries, as the model gives them: the centre and size, in fractions of the image."""
    name = "facebook/detr-resnet-50"
    inputs = AutoImageProcessor.from_pretrained(name)(Image.open(HERE / "coffee.png").convert("RGB"), return_tensors="pt")
    model = AutoModelForObjectDetection.from_pretrained(name)
    outputs = model(**inputs)
    scores, classes = outputs.logits[0].softmax(-1)[:, :-1].max(-1)
    with open(HERE / "detr-boxes.csv", "w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["cx", "cy", "w", "h", "score", "label"])
        for box, score, number in zip(outputs.pred_boxes[0].tolist(), scores.tolist(), classes.tolist()):
            table.writerow([*(f"{value:.4f}" for value in [*box, score]), model.config.id2label[number]])


if __name__ == "__main__":
    with torch.no_grad():
        record_attention()
        record_boxes()
