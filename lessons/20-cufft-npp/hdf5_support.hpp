// Checked HDF5 calls, handles that close themselves, and access to some rows of a two-dimensional dataset.
#pragma once

#include <hdf5.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

// HDF5 prints a stack of errors unless it is told not to. hdf5_check() reports the innermost instead.
inline void silence_hdf5() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

// Every HDF5 call reports a failure with a negative number.
template <class Result>
Result hdf5_check(Result result, const std::string& failure = "an HDF5 call failed") {
  if (result >= 0) return result;
  std::string reason;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  throw std::runtime_error(failure + ": " + reason);
}

// Owns a file, a dataset, a dataspace, a type, an attribute or a list of properties.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id, const std::string& failure = "an HDF5 call failed")
      : id_(hdf5_check(id, failure)) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle() { H5Idec_ref(id_); }

  [[nodiscard]] hid_t get() const { return id_; }

 private:
  hid_t id_;
};

inline std::vector<hsize_t> shape_of(hid_t dataset) {
  const Hdf5Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(hdf5_check(H5Sget_simple_extent_ndims(space.get())));
  hdf5_check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr));
  return shape;
}

// "48 x 256"
inline std::string shape_text(const std::vector<hsize_t>& shape) {
  std::string text;
  for (const hsize_t length : shape) text += (text.empty() ? "" : " x ") + std::to_string(length);
  return shape.empty() ? "scalar" : text;
}

// Whole rows of a dataset, as the two dataspaces that H5Dread and H5Dwrite take.
class RowSelection {
 public:
  RowSelection(hid_t dataset, hsize_t first, hsize_t rows)
      : size_{rows, shape_of(dataset).at(1)},
        in_file_(H5Dget_space(dataset)),
        in_memory_(H5Screate_simple(2, size_.data(), nullptr)) {
    const std::array<hsize_t, 2> start{first, 0};
    hdf5_check(
        H5Sselect_hyperslab(in_file_.get(), H5S_SELECT_SET, start.data(), nullptr, size_.data(), nullptr));
  }

  [[nodiscard]] hid_t in_file() const { return in_file_.get(); }
  [[nodiscard]] hid_t in_memory() const { return in_memory_.get(); }

 private:
  std::array<hsize_t, 2> size_;
  Hdf5Handle in_file_;
  Hdf5Handle in_memory_;
};

// Each is empty if there is no such attribute.

inline std::vector<double> number_attribute(hid_t owner, const std::string& name) {
  if (hdf5_check(H5Aexists(owner, name.c_str())) == 0) return {};
  const Hdf5Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
  const Hdf5Handle space(H5Aget_space(attribute.get()));
  std::vector<double> values(hdf5_check(H5Sget_simple_extent_npoints(space.get())));
  if (!values.empty())
    hdf5_check(H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, values.data()),
               "the attribute " + name + " is not a number");
  return values;
}

inline std::string text_attribute(hid_t owner, const std::string& name) {
  if (hdf5_check(H5Aexists(owner, name.c_str())) == 0) return "";
  const Hdf5Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
  const Hdf5Handle space(H5Aget_space(attribute.get()));
  const Hdf5Handle type(H5Aget_type(attribute.get()));
  if (H5Tget_class(type.get()) != H5T_STRING || H5Sget_simple_extent_npoints(space.get()) != 1)
    throw std::runtime_error("the attribute " + name + " is not one string");
  if (H5Tis_variable_str(type.get()) > 0) {
    char* letters = nullptr;
    hdf5_check(H5Aread(attribute.get(), type.get(), static_cast<void*>(&letters)));
    std::string text = letters == nullptr ? "" : letters;
    H5free_memory(letters);
    return text;
  }
  std::string text(H5Tget_size(type.get()), '\0');
  hdf5_check(H5Aread(attribute.get(), type.get(), text.data()));
  return text.substr(0, text.find('\0'));
}

inline double single_number_attribute(hid_t owner, const std::string& name, double if_absent) {
  const std::vector<double> values = number_attribute(owner, name);
  if (values.size() > 1) {
    throw std::runtime_error("the attribute " + name + " holds " + std::to_string(values.size()) +
                             " numbers, but must hold one");
  }
  return values.empty() ? if_absent : values[0];
}

inline void set_attribute(hid_t owner, const char* name, hid_t type, double value) {
  const Hdf5Handle space(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute(H5Acreate2(owner, name, type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  hdf5_check(H5Awrite(attribute.get(), H5T_NATIVE_DOUBLE, &value));
}
