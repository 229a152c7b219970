// exr_attributes.h: karst's own attribute in EXR files.
#ifndef KF_EXR_ATTRIBUTES_H
#define KF_EXR_ATTRIBUTES_H

// A v2d: the metres between values along x and z. Its presence says that the values are metres.
#define KF_EXR_SPACING "karstSpacingMetres"

#endif
