// What a dataset's stored numbers mean, by netCDF's attribute conventions. HDF5 itself applies none of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "hdf5_support.hpp"

class Packing {
 public:
  explicit Packing(hid_t dataset) {
    const Hdf5Handle type(H5Dget_type(dataset));
    const int bits = 8 * static_cast<int>(H5Tget_size(type.get()));
    const bool is_integer = H5Tget_class(type.get()) == H5T_INTEGER;
    is_float_ = !is_integer && bits == 32;
    const std::string is_unsigned = is_integer ? text_attribute(dataset, "_Unsigned") : "";
    if (is_unsigned == "true" || is_unsigned == "True") wrap_ = std::ldexp(1.0, bits);

    scale_ = single_number_attribute(dataset, "scale_factor", scale_);
    offset_ = single_number_attribute(dataset, "add_offset", offset_);
    lowest_ = as_stored(single_number_attribute(dataset, "valid_min", lowest_));
    highest_ = as_stored(single_number_attribute(dataset, "valid_max", highest_));
    if (const std::vector<double> range = number_attribute(dataset, "valid_range"); range.size() == 2) {
      lowest_ = as_stored(range[0]);
      highest_ = as_stored(range[1]);
    }
    for (const char* name : {"_FillValue", "missing_value"}) {
      for (const double value : number_attribute(dataset, name)) missing_.push_back(as_stored(value));
    }
    // Every value of a byte is likely to be needed, so only an attribute can reserve one.
    if (bits == 8) return;
    add_fill_value(dataset);
    // netCDF has marked its files with this attribute since version 4.4.1.
    const bool is_netcdf = hdf5_check(H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT)) > 0;
    if (is_netcdf && number_attribute(dataset, "_FillValue").empty())
      missing_.push_back(as_stored(netcdf_default_fill(type.get(), bits)));
  }

  // The measurement that a stored number stands for, or NaN if there is none.
  [[nodiscard]] double unpack(double stored) const {
    stored = as_stored(stored);
    if (!std::isfinite(stored) || stored < lowest_ || stored > highest_ ||
        std::ranges::count(missing_, stored) > 0)
      return std::numeric_limits<double>::quiet_NaN();
    return (stored * scale_) + offset_;
  }

 private:
  // An attribute may have another type than the data: 1e20 as a double is not 1e20 as a float.
  [[nodiscard]] double as_stored(double value) const {
    if (is_float_) return static_cast<float>(value);
    return value < 0 ? value + wrap_ : value;
  }

  // What marks a gap if there is no _FillValue: the NC_FILL constants of netcdf.h, rounded to doubles.
  static double netcdf_default_fill(hid_t type, int bits) {
    if (H5Tget_class(type) == H5T_FLOAT) return 0x1.ep122;                    // about 1e37
    if (H5Tget_sign(type) == H5T_SGN_NONE) return std::ldexp(1.0, bits) - 1;  // 65,535 for 16 bits
    return 1 - std::ldexp(1.0, bits - 1);                                     // -32,767 for 16 bits
  }

  // What HDF5 returns for elements that were never written.
  // Zero is HDF5's default, and cannot be told from a measurement.
  void add_fill_value(hid_t dataset) {
    const Hdf5Handle properties(H5Dget_create_plist(dataset));
    H5D_fill_value_t status{};
    hdf5_check(H5Pfill_value_defined(properties.get(), &status));
    if (status != H5D_FILL_VALUE_USER_DEFINED) return;
    double value = 0;
    hdf5_check(H5Pget_fill_value(properties.get(), H5T_NATIVE_DOUBLE, &value));
    if (value != 0) missing_.push_back(as_stored(value));
  }

  bool is_float_ = false;
  double wrap_ = 0;  // added to negative numbers, if the signed type stands for an unsigned one
  double scale_ = 1;
  double offset_ = 0;
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = std::numeric_limits<double>::infinity();
  std::vector<double> missing_;
};
