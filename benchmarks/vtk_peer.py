"""VTK's CPU ray caster, given the same scan, transfer function, light and camera."""

import numpy as np
import vtk
from numpy.typing import NDArray
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from inference.rendering.camera import View
from inference.rendering.presets import Preset
from inference.volumes.volume import Volume


class VtkCaster:
    def __init__(self, scan: Volume, side: int) -> None:
        scan = scan.canonical()
        self.side, self.image = side, vtk.vtkImageData()
        self.image.SetDimensions(scan.shape)
        self.image.SetSpacing(scan.spacing_mm)
        self.image.SetOrigin(scan.voxel_to_world[:3, 3])
        self.image.GetPointData().SetScalars(numpy_to_vtk(scan.voxels.ravel("F"), deep=True))
        self.mapper = vtk.vtkFixedPointVolumeRayCastMapper()
        self.mapper.SetInputData(self.image)
        self.mapper.AutoAdjustSampleDistancesOff()
        self.volume, self.renderer = vtk.vtkVolume(), vtk.vtkRenderer()
        self.volume.SetMapper(self.mapper)
        self.renderer.AddVolume(self.volume)
        # Its default light has no ambient part, and a dimmer picture scores a higher PSNR.
        light = vtk.vtkLight()
        light.SetLightTypeToHeadlight()
        light.SetAmbientColor(1, 1, 1)
        self.renderer.AddLight(light)
        self.window = vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(side, side)
        self.window.AddRenderer(self.renderer)

    def choose(self, preset: Preset) -> None:
        colours, opacities = vtk.vtkColorTransferFunction(), vtk.vtkPiecewiseFunction()
        for value, colour, opacity in preset.stops:
            colours.AddRGBPoint(value, *colour)
            opacities.AddPoint(value, 1 if preset.maximum else opacity)
        material = self.volume.GetProperty()
        material.SetColor(colours)
        material.SetScalarOpacity(opacities)
        material.SetInterpolationTypeToLinear()
        material.SetShade(not preset.maximum)
        material.SetAmbient(0.25)
        material.SetDiffuse(0.75)
        material.SetSpecular(0.2)
        material.SetSpecularPower(16)
        self.mapper.SetBlendMode(1 if preset.maximum else 0)

    def render(self, view: View, step_mm: float) -> None:
        camera, ahead = self.renderer.GetActiveCamera(), view.corner + (view.across + view.down) / 2
        camera.SetPosition(view.eye)
        camera.SetFocalPoint(view.eye + 1000 * ahead)
        camera.SetViewUp(-view.down)
        camera.SetViewAngle(2 * np.degrees(np.arctan(np.linalg.norm(view.down) / 2)))
        self.renderer.ResetCameraClippingRange()
        self.mapper.SetSampleDistance(step_mm)
        self.window.Render()

    def picture(self) -> NDArray[np.uint8]:
        pixels = vtk.vtkUnsignedCharArray()
        self.window.GetPixelData(0, 0, self.side - 1, self.side - 1, 1, pixels, 0)
        return np.array(vtk_to_numpy(pixels)).reshape(self.side, self.side, 3)[::-1]
