#pragma once

#include "core/placement/placement.h"

// Boxes as detectors and tables give them, with other things in the same rows.
namespace fovea {

/// Whether the header of a table says where this placing's boxes are.
bool is_box_table(const Spec& stored, const Placing& placing);
/// `[K,4]` in the placing's format, or `[K,5]` if the table says which of several images each belongs to.
Shape box_table_shape(const Spec& table, const Placing& placing);
/// Also refuses a format that the table cannot be read in.
Spec box_table_spec(const Spec& table, const Placing& placing);
Tensor boxes_of_table(const Tensor& table, const Placing& placing);
/// Positions in the batch in place of the names of images. Refuses one that is no image's.
BoxNotes with_images_numbered(BoxNotes notes, const FileNames& files, Index images);
Tensor with_notes(const Tensor& tensor, BoxNotes notes);

/// A detector's `[K,5]` or `[K,6]`, with the score and the class after the box, as `[K,4]` with notes.
/// Anything else stays as it is.
Tensor with_scores_set_apart(const Tensor& rows);

/// Gives `count` places the labels and scores of `from`. `source_of` says whose each is, or -1 for none.
Tensor with_notes_of(const Tensor& places, Index count, const Tensor& from,
                     const std::function<Index(Index)>& source_of);

}  // namespace fovea
