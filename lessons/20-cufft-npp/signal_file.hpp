// A dataset of an HDF5 or netCDF-4 file, in which each row is a signal.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "hdf5_support.hpp"
#include "packing.hpp"

inline hid_t open_for_reading(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error(path + " is not a file");
  std::string magic(3, '\0');
  if (file.read(magic.data(), 3) && magic == "CDF") {
    throw std::runtime_error(path +
                             " is in netCDF's classic format, which is not HDF5. Convert it: nccopy -k nc4 " +
                             path + " new.nc");
  }
  return hdf5_check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
                    path + " is not a readable HDF5 or netCDF-4 file");
}

// H5I_GROUP, H5I_DATASET or H5I_DATATYPE, or H5I_BADID if it cannot be opened.
inline H5I_type_t kind_of(hid_t file, const std::string& name) {
  const hid_t object = H5Oopen(file, name.c_str(), H5P_DEFAULT);
  return object < 0 ? H5I_BADID : H5Iget_type(Hdf5Handle(object).get());
}

inline bool is_group_or_type(hid_t file, const std::string& name) {
  const H5I_type_t kind = kind_of(file, name);
  return kind == H5I_GROUP || kind == H5I_DATATYPE;
}

inline std::vector<std::string> dataset_names(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  hdf5_check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
  std::erase_if(names, [=](const std::string& name) { return is_group_or_type(file, name); });
  return names;
}

// A line for each of the first few.
inline std::string datasets_in(hid_t file) {
  constexpr std::size_t kMostListed = 30;
  std::string lines;
  for (std::size_t listed = 0; const std::string& name : dataset_names(file)) {
    if (++listed > kMostListed) return lines + "\n  ...";
    const hid_t id = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
    lines +=
        "\n  /" + name + " (" + (id < 0 ? "unreadable" : shape_text(shape_of(Hdf5Handle(id).get()))) + ')';
  }
  return lines.empty() ? " none" : lines;
}

// netCDF stores each dimension as a dataset, so it renames a variable that would clash with one.
inline std::string stored_name(hid_t file, const std::string& name) {
  std::filesystem::path renamed(name);
  renamed.replace_filename("_nc4_non_coord_" + renamed.filename().string());
  return H5Lexists(file, renamed.c_str(), H5P_DEFAULT) > 0 ? renamed.string() : name;
}

inline hid_t open_signals(hid_t file, const std::string& name) {
  // HDF5 decompresses a whole chunk to read any part of it. With a cache this large, it seldom does so twice.
  constexpr std::size_t kCacheBytes = 256 << 20;
  constexpr std::size_t kCacheSlots = 100'003;  // a prime, as HDF5 advises
  const Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  hdf5_check(H5Pset_chunk_cache(access.get(), kCacheSlots, kCacheBytes, 1.0));
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0 || is_group_or_type(file, name))
    throw std::runtime_error("there is no dataset " + name + ". The file has:" + datasets_in(file));
  return hdf5_check(
      H5Dopen2(file, name.c_str(), access.get()),
      "cannot open " + name + ", which may be a broken link, or from a newer HDF5 than " H5_PACKAGE_VERSION);
}

// Its shape, if the dataset can hold signals.
inline std::vector<hsize_t> checked_shape(hid_t dataset, const std::string& name) {
  constexpr hsize_t kMostSamples = 1 << 24;
  const Hdf5Handle type(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) {
    throw std::runtime_error(name + " holds " +
                             (kind == H5T_STRING ? "text" : "records, or another special type") +
                             ", but signals are integers or floating-point numbers");
  }
  std::vector<hsize_t> shape = shape_of(dataset);
  const std::string has = name + " has the shape " + shape_text(shape);
  if (shape.size() != 2) throw std::runtime_error(has + ", but must have two dimensions: signals x samples");
  if (shape[0] == 0 || shape[1] < 2 || shape[1] > kMostSamples)
    throw std::runtime_error(has + ", but must have at least one signal, of 2 to 16,777,216 samples");
  return shape;
}

// An unlimited netCDF dimension is as long as its longest variable. HDF5 does not pad the others.
inline void require_full_length(hid_t file, hid_t dataset, const std::string& name) {
  constexpr const char* kDimensionIds = "_Netcdf4Coordinates";
  const std::vector<double> ids = number_attribute(dataset, kDimensionIds);
  if (ids.empty()) return;
  const std::vector<hsize_t> shape = shape_of(dataset);
  std::vector<hsize_t> full = shape;
  for (const std::string& other_name : dataset_names(file)) {
    const hid_t id = H5Dopen2(file, other_name.c_str(), H5P_DEFAULT);
    if (id < 0) continue;  // a broken link
    const Hdf5Handle other(id);
    const std::vector<double> other_ids = number_attribute(other.get(), kDimensionIds);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (std::size_t j = 0; j < other_ids.size(); ++j)
        if (ids[i] == other_ids[j]) full.at(i) = std::max(full.at(i), shape_of(other.get()).at(j));
    }
  }
  if (shape == full) return;
  throw std::runtime_error(name + " is shorter than its unlimited dimension: only " + shape_text(shape) +
                           " of its " + shape_text(full) + " samples are stored");
}

// Compression other than gzip usually comes from a plugin, which this HDF5 may lack.
inline void require_filters(hid_t dataset, const std::string& name) {
  const Hdf5Handle properties(H5Dget_create_plist(dataset));
  for (int i = 0; i < hdf5_check(H5Pget_nfilters(properties.get())); ++i) {
    std::array<char, 64> title{};
    const H5Z_filter_t filter = hdf5_check(
        H5Pget_filter2(properties.get(), i, nullptr, nullptr, nullptr, title.size(), title.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    throw std::runtime_error(name + " is compressed with HDF5's filter " + std::to_string(filter) + " (" +
                             title.data() +
                             "), which is not installed. Name its plugin's folder in HDF5_PLUGIN_PATH, or "
                             "save the data with gzip");
  }
}

class SignalFile {
 public:
  SignalFile(const std::string& path, const std::string& name)
      : file_(open_for_reading(path)),
        dataset_(open_signals(file_.get(), stored_name(file_.get(), name))),
        shape_(checked_shape(dataset_.get(), name)),
        packing_(dataset_.get()) {
    require_full_length(file_.get(), dataset_.get(), name);
    require_filters(dataset_.get(), name);
  }

  [[nodiscard]] hid_t dataset() const { return dataset_.get(); }
  [[nodiscard]] hsize_t signals() const { return shape_[0]; }
  [[nodiscard]] int samples() const { return static_cast<int>(shape_[1]); }

  // Turns one signal's stored numbers into measurements, with NaN for each that is missing.
  void unpack(std::span<double> signal) const {
    for (double& value : signal) value = packing_.unpack(value);
  }

 private:
  Hdf5Handle file_;
  Hdf5Handle dataset_;
  std::vector<hsize_t> shape_;
  Packing packing_;
};
