#include "ui/files/loading.h"

#include "core/io/batch.h"
#include "core/io/streams.h"
#include "core/io/table.h"
#include "core/io/tensor_file.h"
#include "ui/document/locating.h"
#include "ui/storage/workspace_file.h"

namespace fovea::ui {
namespace {

constexpr std::size_t kMostLoadedUnasked = 4;

std::filesystem::path full_path(const std::filesystem::path& path) {
  const std::filesystem::path full = absolute(path).lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

// A file that is named as a known format and is not one is damaged.
bool lacks_header(const std::filesystem::path& path) {
  const Lines known = {".npy", ".npz", ".pt", ".pth", ".safetensors", ".csv",
                       ".tsv", ".txt", ".gz", ".pkl", ".h5"};
  std::error_code unknown;
  return is_regular_file(path, unknown) && file_size(path, unknown) > 0 &&
         std::ranges::count(known, extension_of(path)) == 0 && !is_image_file(path) && !format_of(path);
}

void note_set_aside(const std::string& name, const Lines& parts, Loaded& loaded) {
  if (!parts.empty())
    loaded.set_aside.push_back(fmt::format("Set aside in {}: {}.", name, first_few(parts, 8)));
}

void add_tensor(const LoadedTensor& tensor, Loaded& loaded) {
  loaded.tensors.push_back(tensor);
  note_set_aside(tensor.name, report_of(tensor.tensor).set_aside, loaded);
}

void load_entry(const TensorFile& file, const Entry& entry, Loaded& loaded, const Context& context) {
  const std::filesystem::path path = full_path(file.path);
  LoadedTensor tensor{.name = entry.name, .origin = {{path}, entry.name}};
  if (entry.name.empty()) tensor.name = path.filename().string() + (is_directory(path) ? "/" : "");
  tensor.stamp = tensor.origin.stamp();
  try {
    tensor.tensor = entry.load(context);
    tensor.origin.reading = reading_used(path, tensor.tensor, context);
    add_tensor(tensor, loaded);
  } catch (const Doubt&) {
    tensor.origin.reading.choices = reading_of(context).choices;
    loaded.doubtful.push_back({tensor.name, tensor.origin});
  } catch (const Error& error) {
    loaded.failures.emplace_back(error.what());
  }
}

Catalogue catalogue_of(const TensorFile& file, const Context& context) {
  Catalogue catalogue{full_path(file.path), file.entries};
  for (const Entry& entry : file.entries) {
    context.check();

    try {
      catalogue.details.push_back(spec_text(entry.spec()));
    } catch (const Error& error) {
      catalogue.details.emplace_back(error.what());
    }
  }
  return catalogue;
}

bool holds(const Entry& entry, const auto& is_wanted) {
  try {
    return entry.spec && is_wanted(entry.spec());
  } catch (const Error&) {
    return false;
  }
}

// A training loop collects its locations as a list, with a tensor for each step.
TensorFile with_paths_stacked(const TensorFile& file) {
  std::map<std::string, Entry> paths;
  for (Entry& stack : stacked_lists(file.entries)) {
    if (holds(stack, has_pairs)) paths.emplace(stack.name, std::move(stack));
  }
  std::vector<Entry> entries;
  std::set<std::string> placed;
  for (const Entry& entry : file.entries) {
    const auto path = file.entries.size() > 1 ? paths.find(stack_name(entry.name)) : paths.end();
    if (path == paths.end() || placed.insert(path->first).second)
      entries.push_back(path == paths.end() ? entry : path->second);
  }
  return {file.path, entries, file.set_aside};
}

void load_file(const TensorFile& file, Loaded& loaded, const Context& context) {
  note_set_aside(full_path(file.path).filename(), file.set_aside, loaded);
  if (file.entries.size() > kMostLoadedUnasked) {
    loaded.catalogue = catalogue_of(file, context);
    return;
  }
  for (const Entry& entry : file.entries) load_entry(file, entry, loaded, context);
}

void load_reference(const std::string& reference, Loaded& loaded, const Context& context) {
  if (!names_file(reference)) {
    loaded.tensors.push_back({.name = reference.starts_with('@') ? reference : "typed values",
                              .tensor = tensor_from_argument(reference, context)});
  } else if (is_workspace_file(reference)) {
    loaded.workspaces.push_back(reference);
  } else if (!reading_of(context).raw && lacks_header(reference)) {
    loaded.headerless.emplace_back(reference, std::filesystem::file_size(reference));
  } else {
    load_file(with_paths_stacked(open_tensor_file(reference, context)), loaded, context);
  }
}

LoadedTensor load_together(const Lines& files, const Context& context) {
  LoadedTensor batch{
      .name = fmt::format("{} and {} more", full_path(files[0]).filename().string(), files.size() - 1)};
  for (const std::string& file : files) batch.origin.paths.push_back(full_path(file));
  batch.stamp = batch.origin.stamp();
  batch.tensor = load_batch(batch.origin.paths, context);
  batch.origin.reading.choices = report_of(batch.tensor).choices;
  return batch;
}

}  // namespace

Loaded load_references(const Lines& references, Joining joining, const Context& context) {
  Loaded loaded;
  Lines images;
  Lines others;
  for (const std::string& reference : references)
    (is_image_file(reference) ? images : others).push_back(reference);
  if (joining == Joining::always || (joining == Joining::three_or_more && images.size() >= 3)) {
    try {
      add_tensor(load_together(images, context), loaded);
    } catch (const Error&) {
      // One by one, those that are sound still open and the others give their own reasons.
      if (joining == Joining::always) throw;
    }
  }
  for (const std::string& reference : loaded.tensors.empty() ? references : others) {
    try {
      load_reference(reference, loaded, context);
    } catch (const Error& error) {
      loaded.failures.emplace_back(error.what());
    }
  }
  return loaded;
}

Loaded load_pasted(const std::string& text, const Context& context) {
  Loaded loaded;
  try {
    const Tensor tensor = parse_pasted_text(text, context);
    add_tensor({.name = tensor.spec().boxes ? "pasted boxes" : "pasted values", .tensor = tensor}, loaded);
  } catch (const Doubt&) {
    loaded.doubtful.push_back({.name = "the pasted text", .pasted = text});
  }
  return loaded;
}

Loaded load_locations(const std::string& reference, const Context& context) {
  const TensorFile file = with_paths_stacked(open_tensor_file(reference, context));
  const auto fits = [&](const Entry& entry) {
    return file.entries.size() == 1 || holds(entry, op_placed_by);
  };
  const auto found = std::ranges::find_if(file.entries, fits);
  if (found == file.entries.end())
    refuse(reference, "none of its tensors has a last axis of 2, or is shaped as boxes or thetas");
  Loaded loaded;
  load_entry(file, *found, loaded, context);
  if (std::any_of(found + 1, file.entries.end(), fits)) loaded.catalogue = catalogue_of(file, context);
  return loaded;
}

}  // namespace fovea::ui
