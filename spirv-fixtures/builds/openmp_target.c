// The backend gives the outlined function's pointer another type than the function.
int main(){ double a[4]={1,2,3,4};
#pragma omp target teams distribute parallel for map(a)
for(int i=0;i<4;i++){ a[i]*=2;} return 0;}
